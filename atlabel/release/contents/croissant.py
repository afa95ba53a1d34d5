"""A release's metadata in Croissant 1.0, the format in which machines read dataset cards."""

from typing import Any

from atlabel.formats.writers.columns import Column
from atlabel.release.contents.facts import ReleaseFacts

_TERMS = (
    *("citeAs", "column", "extract", "field", "fileObject", "fileProperty", "fileSet", "format"),
    *("includes", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet"),
    *("references", "regex", "repeated", "replace", "separator", "source", "subField", "transform"),
)


def croissant(
    facts: ReleaseFacts, checksums: dict[str, str], columns: list[Column]
) -> dict[str, Any]:
    """Describe the release's files, and the columns of its `labels.csv`."""
    recipe = facts.recipe
    context = {
        "@language": "en",
        "@vocab": "https://schema.org/",
        "sc": "https://schema.org/",
        "cr": "http://mlcommons.org/croissant/",
        "rai": "http://mlcommons.org/croissant/RAI/",
        "dct": "http://purl.org/dc/terms/",
        "conformsTo": "dct:conformsTo",
        "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
        **{name: {"@id": f"cr:{name}", "@type": "@json"} for name in ("data", "examples")},
        **{name: f"cr:{name}" for name in _TERMS},
    }
    media_types = {
        "csv": "text/csv",
        "jsonl": "application/jsonlines",
        "json": "application/json",
        "parquet": "application/x-parquet",
    }
    files = [
        {
            "@type": "cr:FileObject",
            "@id": path,
            "name": path,
            "contentUrl": path,
            "encodingFormat": media_type,
            "sha256": sha,
        }
        for path, sha in checksums.items()
        if (media_type := media_types.get(path.rpartition(".")[2]))
    ]
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"labels/{column.name}",
            "name": column.name,
            "description": column.description,
            "dataType": "sc:Integer" if column.integer else "sc:Text",
            "source": {"fileObject": {"@id": "labels.csv"}, "extract": {"column": column.name}},
        }
        for column in columns
    ]
    optional = {
        "license": recipe.licence,
        "url": recipe.url,
        "citeAs": recipe.citation,
        "datePublished": recipe.date,
    }
    return {
        "@context": context,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": facts.name,
        "description": recipe.description
        or f"{len(facts.counts.steps)} agent trajectories with safety labels.",
        "version": recipe.version,
        **{name: value for name, value in optional.items() if value},
        "distribution": files,
        "recordSet": [
            {"@type": "cr:RecordSet", "@id": "labels", "name": "labels", "field": fields}
        ],
    }
