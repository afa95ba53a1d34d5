"""Lists the agents in which a model can be run."""

from atlabel.model.base import Frozen
from atlabel.services.context import Context
from atlabel.services.requests import Request, Texts


class AgentsRequest(Request):
    """Which agents to look for, by name or YAML file. By default these are all the built-in ones."""

    agents: Texts = []


class AgentStatus(Frozen):
    """Whether an agent can run on this machine."""

    name: str
    installed: bool
    version: str | None
    problem: str | None
    """Why it cannot run, and what to do about that."""


def list_agents(context: Context, request: AgentsRequest) -> list[AgentStatus]:
    """Return each agent with its version, or with the way to install it."""
    from atlabel.workspace.agents import AGENTS
    from atlabel.workspace.agents.programs.loading import agent_name, choose_agent, open_agent

    context.require_unlocked()
    statuses = []
    for choice in map(choose_agent, request.agents or AGENTS.names()):
        agent = open_agent(choice)
        problem = agent.problem()
        version = None if problem else agent.version()
        statuses.append(
            AgentStatus(
                name=agent_name(choice), installed=not problem, version=version, problem=problem
            )
        )
    return statuses
