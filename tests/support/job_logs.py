"""Scraps of job logs and history files."""

import getpass

from tests.support.times import stamp, utc


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode() if isinstance(text, str) else text)


def job_event(code, cluster, when, text):
    when = when if isinstance(when, str) else stamp(when)
    return f"{code:03} ({cluster:03}.000.000) {when} {text}\n...\n"


def submitted(cluster, when=None, host="ap1.example.org"):
    text = f"Job submitted from host: <192.0.2.5:9618?alias={host}>"
    return job_event(0, cluster, cluster if when is None else when, text)


def ad(cluster, when, **attributes):
    lines = "".join(f"\n{name} = {value}" for name, value in attributes.items())
    return job_event(28, cluster, when, f"Job ad information event triggered.{lines}")


def executing(cluster, when):
    return job_event(1, cluster, when, "Job executing on host: <192.0.2.7:9618>")


def terminated(cluster, when, more=""):
    return job_event(
        5, cluster, when, f"Job terminated.\n\t(1) Normal termination (return value 0){more}"
    )


def post_script(cluster, when, node, status):
    text = f"POST Script terminated.\n\t(1) Normal termination (return value {status})\n    DAG Node: {node}"
    return job_event(16, cluster, when, text)


def jobs(*clusters):
    """One submit event for each."""
    return "".join(map(submitted, clusters))


def event_log_header(sequence, size=0, when=0):
    created = int(utc(stamp(0)).timestamp()) + sequence
    info = (
        f"Global JobLog: ctime={created} id=0.1.{sequence} sequence={sequence} size={size} events=0"
    )
    return f"008 (-01.-01.-01) {stamp(when)} {info:256}\n...\n"


def history_ad(cluster, queued, started=None, ended=None, **attributes):
    """Times are seconds after the start that `stamp` uses."""
    start = int(utc(stamp(0)).timestamp())
    ad = {
        "ClusterId": cluster,
        "ProcId": 0,
        "Owner": '"ana"',
        "JobStatus": 4,
        "JobUniverse": 5,
        "ExitCode": 0,
    }
    ad |= {"QDate": start + queued, "EnteredCurrentStatus": start + ended, "NumJobStarts": 0}
    if started is not None:
        ad |= {"JobStartDate": start + started, "JobCurrentStartDate": start + started}
        ad |= {
            "NumJobStarts": 1,
            "RemoteWallClockTime": float(ended - started),
            "CpusProvisioned": 1,
        }
    lines = "".join(f"{name} = {value}\n" for name, value in sorted((ad | attributes).items()))
    return f"{lines}*** Offset = 0 ClusterId = {cluster} ProcId = 0\n"


ME = getpass.getuser()


def naming(path, owner=ME, cluster=1):
    ad = f'DAGManNodesLog = "{path}"\nTriggerEventTypeNumber = 0' + (
        f'\nOwner = "{owner}"' if owner else ""
    )
    return job_event(28, cluster, 0, f"Job ad information event triggered.\n{ad}")


def epoch_ad(cluster, queued, started, ended):
    """Of a run that was cut short."""
    start = int(utc(stamp(0)).timestamp())
    times = {"JobCurrentStartExecutingDate": start + started, "EpochWriteDate": start + ended}
    ad = history_ad(cluster, queued, started, ended, JobStatus=2, ExitCode="undefined", **times)
    return ad.partition("***")[0] + f"*** EPOCH ClusterId={cluster} ProcId=0\n"
