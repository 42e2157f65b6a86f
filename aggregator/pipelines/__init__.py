"""The four item pipelines. Each takes any item that itemadapter does, and works alone."""

from aggregator.pipelines.export import ExportPipeline
from aggregator.pipelines.text import KeywordsPipeline, StripPipeline, TokenizePipeline

__all__ = ["ExportPipeline", "KeywordsPipeline", "StripPipeline", "TokenizePipeline"]
