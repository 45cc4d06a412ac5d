"""The negotiator and the schedds, as a pure function of jobs, slots, a policy and a seed."""
