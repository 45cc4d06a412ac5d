"""The codes of job events as plain numbers, which are quicker to look up than an enum's members."""

from poolwatch.parsers.codes import JobCode

SUBMIT, EXECUTE, EVICTED = JobCode.SUBMIT.value, JobCode.EXECUTE.value, JobCode.EVICTED.value
TERMINATED, ABORTED = JobCode.TERMINATED.value, JobCode.ABORTED.value
HELD, RELEASED, AD = JobCode.HELD.value, JobCode.RELEASED.value, JobCode.AD_INFORMATION.value
IMAGE_SIZE, CHECKPOINTED = JobCode.IMAGE_SIZE.value, JobCode.CHECKPOINTED.value
DISCONNECTED, RECONNECT_FAILED = JobCode.DISCONNECTED.value, JobCode.RECONNECT_FAILED.value
NODE_EXECUTE, NODE_TERMINATED = JobCode.NODE_EXECUTE.value, JobCode.NODE_TERMINATED.value
SUSPENDED, UNSUSPENDED = JobCode.SUSPENDED.value, JobCode.UNSUSPENDED.value
SHADOW_EXCEPTION = JobCode.SHADOW_EXCEPTION.value

OPENS_RUN = {EXECUTE, NODE_EXECUTE}
REPORTS_USAGE = {EVICTED, TERMINATED, NODE_TERMINATED}
CLOSES_RUN = REPORTS_USAGE | {SHADOW_EXCEPTION, ABORTED, HELD, RECONNECT_FAILED}
LEAVES_QUEUE = {TERMINATED, ABORTED}
# Whole clusters are no jobs, and ads, DAGMan's notes and an execute node's events are no steps.
STEPS = set(range(100)) - {
    AD, JobCode.GENERIC, JobCode.POST_SCRIPT_TERMINATED, JobCode.PRE_SKIP, JobCode.CLUSTER_SUBMIT,
    JobCode.CLUSTER_REMOVE, JobCode.FACTORY_PAUSED, JobCode.FACTORY_RESUMED,
}  # fmt: skip
# The stages of a file transfer.
INPUT_STAGES, OUTPUT_STARTED, OUTPUT_FINISHED = {0, 1, 2, 3}, 5, 6
