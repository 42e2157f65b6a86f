from typing import Any

from itemadapter import ItemAdapter

from aggregator.pipelines import fields


class StripPipeline:
    """`html` to `title`, `description` and `text`."""

    def process_item(self, item: Any) -> Any:
        adapter = ItemAdapter(item)
        if document := fields.document(adapter):
            fields.offer(
                adapter,
                title=adapter.get("title") or document.title,
                description=adapter.get("description") or document.description,
                text=document.text,
            )
        return item
