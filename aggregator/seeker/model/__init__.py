"""What a plan may say. Validation and the JSON Schema both come from here."""

from aggregator.seeker.model.field import Field
from aggregator.seeker.model.header import Header, Login
from aggregator.seeker.model.parts import UnknownKey
from aggregator.seeker.model.plan import Plan
from aggregator.seeker.model.track import Follow, Track

__all__ = ["Field", "Follow", "Header", "Login", "Plan", "Track", "UnknownKey"]
