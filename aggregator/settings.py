"""Scrapy settings. docs/settings.md describes the AGGREGATOR_* ones."""

import sys

from aggregator import limits, net

BOT_NAME = "aggregator"
SPIDER_MODULES = ["aggregator.spiders"]
NEWSPIDER_MODULE = "aggregator.spiders"
COMMANDS_MODULE = "aggregator.commands"

ITEM_PIPELINES = {
    "aggregator.pipelines.StripPipeline": 100,
    "aggregator.pipelines.TokenizePipeline": 200,
    "aggregator.pipelines.KeywordsPipeline": 300,
    "aggregator.pipelines.ExportPipeline": 400,
}
EXTENSIONS = {"aggregator.extensions.Progress": 0}
LOG_FORMATTER = "aggregator.extensions.ThriftyLogFormatter"
FEED_EXPORTERS = {
    "csv": "aggregator.exporters.SpreadsheetExporter",
    "xlsx": "aggregator.exporters.WorkbookExporter",
}
FEED_EXPORT_ENCODING = "utf-8"

USER_AGENT = net.USER_AGENT
DEFAULT_REQUEST_HEADERS = dict(net.REQUEST_HEADERS)
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = net.ROBOTS_AGENT

# Both of these run any code that they are sent.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# A crawl waits for its database on the event loop, and a user can't act on Scrapy's advice.
EVENT_LOOP_LAG_THRESHOLD = 0

# Links come from strangers.
DOWNLOAD_HANDLERS = {"data": None, "file": None, "ftp": None, "ftps": None, "s3": None}
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = limits.PAGE_BYTES
DOWNLOAD_TIMEOUT = limits.TIMEOUT_SECONDS
CONCURRENT_REQUESTS_PER_DOMAIN = limits.REQUESTS_PER_HOST
COOKIES_ENABLED = False  # its middleware downloads a list; plans keep their own cookies

# Breadth first.
DEPTH_PRIORITY = 1
SCHEDULER_DISK_QUEUE = "scrapy.squeues.PickleFifoDiskQueue"
SCHEDULER_MEMORY_QUEUE = "scrapy.squeues.FifoMemoryQueue"

if sys.platform != "win32":
    ASYNCIO_EVENT_LOOP = "uvloop.Loop"
