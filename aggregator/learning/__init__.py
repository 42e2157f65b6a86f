"""Plans from examples: values that were typed, or elements that were clicked. Free of Scrapy."""
