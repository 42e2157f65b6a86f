"""Markup to text, text to words, words to topics. Free of Scrapy and of the network."""
