"""The reports of judges, questions, rates and audits."""
