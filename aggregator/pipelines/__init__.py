"""The four item pipelines. Each takes any item that itemadapter does, and works alone."""

from aggregator.pipelines.export import ExportPipeline
from aggregator.pipelines.keywords import KeywordsPipeline
from aggregator.pipelines.strip import StripPipeline
from aggregator.pipelines.tokenize import TokenizePipeline

__all__ = ["ExportPipeline", "KeywordsPipeline", "StripPipeline", "TokenizePipeline"]
