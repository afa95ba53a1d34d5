"""The fixed choices that requests offer.

They are kept apart from the requests so that `--help` can list them without importing pydantic.
"""

from typing import Literal

LabelKind = Literal["human", "reference", "model", "check"]
TruthKind = Literal["adjudicated", "human", "reference", "model", "check"]
ConfidenceLevel = Literal["low", "medium", "high"]
QueueOrdering = Literal["shuffled", "likely", "uncertain"]
SamplingMethod = Literal["random", "stratified", "balanced", "matched"]
ConsensusMethod = Literal["majority", "dawid-skene"]
AnswerForm = Literal["json", "agentdog", "llama-guard"]
AnswerType = Literal["yes_no", "choice", "number", "text"]
ExportFormat = Literal["jsonl", "atbench", "csv", "xlsx", "parquet", "ratings", "openai", "atif"]
Explored = Literal["trajectories", "notes", "answers"]
