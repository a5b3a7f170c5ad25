"""The roundtable: planner → approval → workers in parallel → critic → consensus → writer."""
