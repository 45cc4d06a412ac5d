"""The ship command. It needs neither DuckDB nor Arrow, and so stays small."""

from contextlib import closing, suppress
from functools import partial
from importlib.util import find_spec

from poolwatch.answers.wording import counted
from poolwatch.cli.censuses import keep_taking
from poolwatch.cli.wiring import (
    HOST,
    checked_sources,
    follower_for,
    is_file,
    name_schedds,
    require_logs,
)
from poolwatch.ingest.follow.follower import Options
from poolwatch.ingest.kafka.broker import Broker, Stopped
from poolwatch.ingest.kafka.heartbeats import Heartbeat, beating
from poolwatch.ingest.kafka.shipper import Shipper
from poolwatch.ingest.kafka.shipper_state import ShipperState
from poolwatch.parsers.errors import ExplainedError, StoredOtherwise
from poolwatch.service import pipeline_metrics
from poolwatch.service.loop import Service
from poolwatch.service.tally import Tally
from poolwatch.settings.site import Settings, text_of


def broker_of(settings: Settings) -> Broker:
    if not settings.kafka:
        raise ExplainedError("no broker is named: give --kafka HOST:PORT")
    files = settings.kafka_ca_file, settings.kafka_cert_file, settings.kafka_key_file
    for path in filter(None, files):
        path.open().close()
    password = settings.kafka_password.get_secret_value() if settings.kafka_password else None
    if settings.kafka_password_file:
        password = text_of(settings.kafka_password_file).rstrip("\n")
    mechanism = settings.kafka_sasl_mechanism
    if mechanism == "GSSAPI" and not find_spec("gssapi"):
        raise ExplainedError("GSSAPI needs the package gssapi: install poolwatch's extra, kerberos")
    return Broker(
        servers=settings.kafka,
        topic_prefix=settings.topic_prefix,
        partitions=settings.kafka_partitions,
        retention_days=settings.kafka_retention_days,
        group=settings.kafka_group or settings.topic_prefix,
        tls=settings.uses_tls,
        ca_file=settings.kafka_ca_file,
        cert_file=settings.kafka_cert_file,
        key_file=settings.kafka_key_file,
        sasl_mechanism=mechanism if settings.kafka_username or mechanism == "GSSAPI" else None,
        kerberos_service=settings.kafka_kerberos_service,
        username=settings.kafka_username,
        password=password,
    )


def ship(settings: Settings, *, once: bool) -> None:
    try:
        _ship(settings, once=once)
    except StoredOtherwise as error:
        raise ExplainedError(f"{error}; the shipper then needs a new --state folder") from None


def _ship(settings: Settings, *, once: bool) -> None:
    service, broker = Service(), broker_of(settings)
    if not settings.state:
        raise ExplainedError("no folder for the shipper's positions is named: give --state DIR")
    sources = checked_sources(settings, live=not once)
    with (
        closing(ShipperState(settings.state)) as state,
        closing(Shipper(broker, state, service.stop, may_wait=not once)) as shipper,
        suppress(Stopped),
    ):
        sources = name_schedds(sources, state.checkpoints(), shipper)
        if not once:
            sources += keep_taking(settings, settings.state / "census", service)
        follower = follower_for(
            settings,
            sources,
            state.checkpoints(),
            Options(
                live=not once,
                with_rotated=True,
                script_output=settings.send_script_output,
                is_ours=is_file(state.path),
            ),
        )
        tally = Tally(shipper)
        service.watch(state.path, "restart the service, and it sends the logs again")
        service.checks.append(lambda: shipper.retrier.trouble)
        service.metrics += (
            partial(pipeline_metrics.of_writing, tally),
            partial(pipeline_metrics.of_following, follower),
            partial(pipeline_metrics.of_broker, shipper.retrier),
        )
        with closing(follower), service.listening(settings.listen):
            shipper.connect()
            if not once:
                host = state.checkpoints()[HOST]
                beats = {Heartbeat(pool=source.site.pool, host=host) for source in sources}
                with beating(broker, beats, service.trouble):
                    service.pump(follower.poll, tally, follower.pause)
                return
            service.pump(follower.to_end, tally, None)
        require_logs(follower)
        print(f"Sent {counted(len(follower.positions()), 'log')} to {broker.servers}: {tally}.")
