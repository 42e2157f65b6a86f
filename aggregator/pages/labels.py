"""What pages and exported files show of a site. The crawl uses this, so it loads no Jinja."""

from aggregator.models.site import Site
from aggregator.store.directory.listings import filings

# Each in itself, so that one name serves the English and the Chinese pages.
_LANGUAGES = {
    "ar": "العربية", "bg": "Български", "ca": "Català", "cs": "Čeština", "da": "Dansk",
    "de": "Deutsch", "el": "Ελληνικά", "en": "English", "es": "Español", "fa": "فارسی",
    "fi": "Suomi", "fr": "Français", "he": "עברית", "hi": "हिन्दी", "hu": "Magyar",
    "id": "Indonesia", "it": "Italiano", "ja": "日本語", "ko": "한국어", "nb": "Norsk",
    "nl": "Nederlands", "pl": "Polski", "pt": "Português", "ro": "Română", "ru": "Русский",
    "sv": "Svenska", "th": "ไทย", "tr": "Türkçe", "uk": "Українська", "ur": "اردو",
    "vi": "Tiếng Việt", "zh": "中文",
}  # fmt: skip


def language_name(code: str) -> str:
    return _LANGUAGES.get(code, code)


def topic_words(site: Site) -> list[str]:
    """Its keywords, then its title words."""
    return [word for word, _ in filings(site).values()]


def web_address(url: str) -> str:
    """`url` if it is safe to link to, or else nothing."""
    return url if url.startswith(("http://", "https://")) else ""
