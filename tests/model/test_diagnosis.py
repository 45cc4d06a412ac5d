"""Ads as other sites have them. What cannot be known gives no cause."""

import pytest

from poolwatch.model.census import Listing, Pool
from poolwatch.model.diagnosis import Diagnosis
from poolwatch.parsers.census import records
from poolwatch.parsers.census.ad import Ad

NOW = 1_798_718_400
SLOT = """
Name = "slot1@wn01"
Machine = "wn01"
State = "Unclaimed"
CondorVersion = "$CondorVersion: 25.14.1 $"
PartitionableSlot = true
TotalSlotCpus = 8
TotalSlotMemory = 16000
Cpus = 0
Memory = 8000
LoadAvg = 7.9
Start = true
Requirements = Start
"""
JOB = """
ClusterId = 1
JobStatus = 1
QDate = 1
EnteredCurrentStatus = 1
Owner = "ana"
RequestCpus = 1
RequestMemory = 1000
Requirements = TARGET.Memory >= RequestMemory
"""
GPU = """
MachineResources = "Cpus Memory GPUs"
TotalSlotGPUs = 1
GPUs = 0
Cpus = 7
AvailableGPUs = {  }
GPUs_GPU_a = [ Id = "GPU-a"; Capability = 8.0 ]
"""
NEEDS_GPU = "RequestGPUs = 1\nRequirements = countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= RequestGPUs\n"


def listing(record, definition, **more):
    return Listing(
        NOW,
        records={record["name"]: record | more},
        definitions={definition["digest"]: definition},
        is_whole=True,
    )


@pytest.mark.parametrize(
    ("slot", "job", "cause", "words"),
    [
        ("", "", "pool_full", "It fits 1 slot"),
        ("", 'Requirements = split(TARGET.CondorVersion)[1] == "25.14.1"', "pool_full", ""),
        ("", "ImageSize = 20000000\nRequestMemory = ImageSize / 1000", "no_match", "20,000 MB"),
        ("", 'Requirements = Machine == "WN01"', "pool_full", ""),
        ("", 'Requirements = Machine =!= "wn02"', "pool_full", ""),
        ("", 'Requirements = Machine != "wn02" && !regexp("^wn0", TARGET.Machine)', "no_match", "regexp"),
        ("", 'Requirements = Name == "slot1@wn01"', "pool_full", ""),
        ("", 'Requirements = (Memory > 1) && ((Machine == "a&&b" || HasX) && true)', "no_match", 'requires Machine == "a&&b" || HasX,'),
        ("Start = Cpus > 0 && Lab == 7", 'Lab = 6\nAutoClusterAttrs = "Lab"', "no_match", "START requires Lab == 7."),
        ("Start = IsNight\nIsNight = time() % 86400 == 43200", "", "pool_full", ""),
        ("Start = IsNight\nIsNight = CurrentTime % 86400 < 100", "", "no_match", "START requires IsNight."),
        ('Cpus = 8\nMemory = 16000\nState = "Drained"\nRequirements = false', "", "draining", "wn01 has room"),
        ("Cpus = 8\nOffline = true", "", None, None),
        (GPU, NEEDS_GPU + "RequireGPUs = Capability >= 7.0", "gpus_full", "1 GPU,"),
        (GPU, NEEDS_GPU + "RequireGPUs = Capability >= 9.0", "no_match", "countMatches"),
        ("Cpus = 8", 'ConcurrencyLimits = "matlab"', None, None),
        ("", f"DeferralTime = {NOW + 1}", "deferred", ""),
        ("", "JobUniverse = 7", None, None),
        ("Start = Lab == 7", "", "no_match", "START requires Lab == 7."),
        # Of a dumped job, nothing is kept that no machine was known to read.
        ("Start = Lab == 7", "Lab = 7", None, None),
        ("", "Requirements = LoadAvg < 1", None, None),
        ("Start = SubmitterUserPrio < 1000", 'AutoClusterAttrs = "SubmitterUserPrio"', None, None),
        ("", "Requirements = random(2) == 5", None, None),
        ("", "Requirements = onlyOurSiteHas(Memory)", None, None),
        ("", 'Args = "x"\nRequirements = Args == "x"', None, None),
        ("", "Requirements = ((", None, None),
        pytest.param("", "Requirements = " + " && ".join(f'Machine != "bad{n}"' for n in range(1000)), None, None, id="blacklist"),
        ("", f"DeferralTime = {NOW}000000", None, None),
        ("", "DeferralTime = CurrentTime + 60", None, None),
        ("", 'RequestCpus = real("NaN")', None, None),
        ("", "RequestMemory = 100000000000000000\nRequirements = true", None, None),
        ('State = "Claimed"\nStart = State == "Unclaimed"', "", None, None),
        ("Start = LoadAvg < 4", "", None, None),
        ("Cpus = 8\nDraining = true\nStart = false", "", "draining", "wn01 has room"),
    ],
)  # fmt: skip
def test_the_cause_of_one_job_on_one_machine(slot, job, cause, words):
    machines = listing(*records.slot(Ad.from_long(SLOT + slot)))
    queue = listing(*records.jobs(Ad.from_long(JOB + job), range(1)), schedd="ap")
    pool = Pool(NOW, {("machines", None): machines, ("queue", "ap"): queue})
    found = next((demand.cause for demand in Diagnosis(pool, machines).demands), None)
    assert (found and found.cause) == cause
    assert not found or words in found.detail


def test_a_jobs_odd_values_and_secrets_do_not_reach_its_record():
    odd = """
        JobStatus = 5
        AccountingGroup = 5
        HoldReasonCode = "x"
        HoldReason = "Failed to execute '/x' with arguments --password hunter2: (errno=2)"
        Requirements = Url == "https://example.org/?token=hunter2"
    """
    record, definition = records.jobs(Ad.from_long(JOB + odd), range(1))
    assert (record["submitter"], record["reason_code"]) == ("ana", None)
    assert "Failed to execute" in record["reason"]
    assert "hunter2" not in str([record, definition])
