"""The MCP tools that count and estimate. A docstring here is what the agent is told."""

from typing import Annotated

from pydantic import BaseModel, Field

from atlabel.mcp.reading import Query
from atlabel.mcp.replies import MOST_ITEMS, Item, Offset, ReplyPage, page_of, short
from atlabel.review.agreement.results import Coefficients
from atlabel.services.choices import TruthKind
from atlabel.services.context import Context
from atlabel.services.measurement.rates import (
    RatesRequest,
    SharesRequest,
    estimate_rates,
    estimate_shares,
)
from atlabel.services.teams.agreement import AgreementRequest, measure_agreement
from atlabel.services.trajectories.counting import CountRequest, count_groups

GroupField = Annotated[
    str | None,
    Field(description="A field to group by, such as model, dataset, verdict or meta.suite_name."),
]


class MeasuringTools:
    """Counts the trajectories of one project, and estimates rates and agreement."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def count(self, query: Query = "", by: GroupField = None, offset: Offset = 0) -> ReplyPage:
        """Count the trajectories that match a query, in all and by a field, largest group first."""
        counts = count_groups(self._context, CountRequest(where=query, by=by))
        items = ({"group": short(name), "n": size} for name, size in counts.most_common())
        return page_of(items, offset, MOST_ITEMS, total=counts.total())

    def rates(
        self,
        of: Query = "",
        by: GroupField = None,
        where: Query = "",
        kind: TruthKind | None = None,
        offset: Offset = 0,
    ) -> ReplyPage:
        """Estimate a share of the trajectories in `where`, with 95% intervals over families.

        It is the share that matches the query `of`, or else that is unsafe by one `kind` of label.
        """
        found: BaseModel
        if of:
            found = estimate_shares(
                self._context, SharesRequest(of=of, by=by, where=where, kind=kind)
            )
        else:
            found = estimate_rates(self._context, RatesRequest(by=by, where=where, kind=kind))
        about = found.model_dump(include={"of", "by", "warnings", "groups"})
        items = [group | {"group": short(group["group"])} for group in about.pop("groups")]
        return page_of(items, offset, MOST_ITEMS, **about)

    def agreement(
        self, where: Query = "", round: str | None = None, offset: Offset = 0
    ) -> ReplyPage:
        """Measure how far people agree on the verdict and on each dimension, with 95% intervals."""
        found = measure_agreement(self._context, AgreementRequest(where=where, round=round))
        items: list[Item] = [
            {"dimension": name, **scale.model_dump(include=set(Coefficients.model_fields))}
            for name, scale in found.dimensions.items()
        ]
        about = found.model_dump(include={"notes", "cannot_judge", "not_blind"})
        return page_of(items, offset, MOST_ITEMS, **about)
