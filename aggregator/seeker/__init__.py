"""Plans in Seeker's format, and the searcher that runs them. Free of Scrapy."""

from aggregator.seeker.element import Element
from aggregator.seeker.harvest import Harvest
from aggregator.seeker.loader import load_plan, parse_plan
from aggregator.seeker.model import Field, Follow, Header, Login, Plan, Track
from aggregator.seeker.runner import run_plan
from aggregator.seeker.searcher import PlanSearcher, Searcher

__all__ = [
    "Element",
    "Field",
    "Follow",
    "Harvest",
    "Header",
    "Login",
    "Plan",
    "PlanSearcher",
    "Searcher",
    "Track",
    "load_plan",
    "parse_plan",
    "run_plan",
]
