"""The agents that stand for people. Every other agent is a learner."""

PEOPLE = ("human", "simulated")
