"""The number that opens a job event, and the name that HTCondor gives it."""

from enum import IntEnum
from typing import Self


class JobCode(IntEnum):
    event_name: str

    def __new__(cls, code: int, event_name: str = "") -> Self:
        member = int.__new__(cls, code)
        member._value_, member.event_name = code, event_name
        return member

    SUBMIT = 0, "Submit"
    EXECUTE = 1, "Execute"
    EXECUTABLE_ERROR = 2, "ExecutableError"
    CHECKPOINTED = 3, "Checkpointed"
    EVICTED = 4, "JobEvicted"
    TERMINATED = 5, "JobTerminated"
    IMAGE_SIZE = 6, "JobImageSize"
    SHADOW_EXCEPTION = 7, "ShadowException"
    GENERIC = 8, "Generic"
    ABORTED = 9, "JobAborted"
    SUSPENDED = 10, "JobSuspended"
    UNSUSPENDED = 11, "JobUnsuspended"
    HELD = 12, "JobHeld"
    RELEASED = 13, "JobRelease"
    NODE_EXECUTE = 14, "NodeExecute"
    NODE_TERMINATED = 15, "NodeTerminated"
    POST_SCRIPT_TERMINATED = 16, "PostScriptTerminated"
    GLOBUS_SUBMIT = 17, "GlobusSubmit"
    GLOBUS_SUBMIT_FAILED = 18, "GlobusSubmitFailed"
    GLOBUS_RESOURCE_UP = 19, "GlobusResourceUp"
    GLOBUS_RESOURCE_DOWN = 20, "GlobusResourceDown"
    REMOTE_ERROR = 21, "RemoteError"
    DISCONNECTED = 22, "JobDisconnected"
    RECONNECTED = 23, "JobReconnected"
    RECONNECT_FAILED = 24, "JobReconnectFailed"
    GRID_RESOURCE_UP = 25, "GridResourceUp"
    GRID_RESOURCE_DOWN = 26, "GridResourceDown"
    GRID_SUBMIT = 27, "GridSubmit"
    AD_INFORMATION = 28, "JobAdInformation"
    STATUS_UNKNOWN = 29, "JobStatusUnknown"
    STATUS_KNOWN = 30, "JobStatusKnown"
    STAGE_IN = 31, "JobStageIn"
    STAGE_OUT = 32, "JobStageOut"
    ATTRIBUTE_UPDATE = 33, "AttributeUpdate"
    PRE_SKIP = 34, "PreSkip"
    CLUSTER_SUBMIT = 35, "ClusterSubmit"
    CLUSTER_REMOVE = 36, "ClusterRemove"
    FACTORY_PAUSED = 37, "FactoryPaused"
    FACTORY_RESUMED = 38, "FactoryResumed"
    FUTURE = 39, "Future"
    FILE_TRANSFER = 40, "FileTransfer"
    RESERVE_SPACE = 41, "ReserveSpace"
    RELEASE_SPACE = 42, "ReleaseSpace"
    FILE_COMPLETE = 43, "FileComplete"
    FILE_USED = 44, "FileUsed"
    FILE_REMOVED = 45, "FileRemoved"
    DATAFLOW_JOB_SKIPPED = 46, "DataflowJobSkipped"
    COMMON_FILES = 47, "CommonFiles"
