"""The few kinds of panel that the dashboards are made of."""

from collections.abc import Mapping

from grafana_foundation_sdk.builders import (
    common,
    dashboard,
    prometheus,
    stat,
    statetimeline,
    table,
    timeseries,
)
from grafana_foundation_sdk.models.common import (
    BigValueGraphMode,
    DataSourceRef,
    LegendDisplayMode,
    LegendPlacement,
    StackingMode,
    TooltipDisplayMode,
    VisibilityMode,
)
from grafana_foundation_sdk.models.dashboard import (
    DashboardLinkType,
    DataTransformerConfig,
    DynamicConfigValue,
    FieldColorModeId,
    Threshold,
    ThresholdsMode,
    ValueMap,
    ValueMappingResult,
)
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

DATA_SOURCE = DataSourceRef(type_val="prometheus", uid="${datasource}")


def _query(expression: str, number: int = 0) -> prometheus.Dataquery:
    name = chr(ord("A") + number)
    return prometheus.Dataquery().ref_id(name).datasource(DATA_SOURCE).expr(expression)


def _legend() -> common.VizLegendOptions:
    return (
        common.VizLegendOptions()
        .show_legend(True)
        .display_mode(LegendDisplayMode.LIST)
        .placement(LegendPlacement.BOTTOM)
    )


def page_link(title: str, address: str) -> dashboard.DashboardLink:
    """To one of poolwatch's pages. The dashboard's variable `pages` holds the setting web_url."""
    return (
        dashboard.DashboardLink(title)
        .type(DashboardLinkType.LINK)
        .url("${pages:raw}" + address)
        .target_blank(True)
    )


def of_series(label: str) -> str:
    """For a link: that label of the series that was clicked."""
    return f"${{__field.labels.{label}:percentencode}}"


def of_row(column: str) -> str:
    return f"${{__data.fields.{column}:percentencode}}"


def figure(
    title: str, about: str, expression: str, *, unit: str = "short", red_from: float | None = None
) -> stat.Panel:
    """One number, a quarter of the page wide."""
    steps = [Threshold(color="text")]
    if red_from is not None:
        steps = [Threshold(color="green"), Threshold(value=red_from, color="red")]
    return (
        stat.Panel()
        .title(title)
        .description(about)
        .datasource(DATA_SOURCE)
        .with_target(_query(expression).instant())
        .unit(unit)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .graph_mode(BigValueGraphMode.NONE)
        .thresholds(dashboard.ThresholdsConfig().mode(ThresholdsMode.ABSOLUTE).steps(steps))
        .span(6)
        .height(4)
    )


def graph(
    title: str, about: str, lines: Mapping[str, str], *, unit: str = "short", stacked: bool = False
) -> timeseries.Panel:
    """Half the page wide. `lines` maps each legend to its expression."""
    panel = (
        timeseries.Panel()
        .title(title)
        .description(about)
        .datasource(DATA_SOURCE)
        .unit(unit)
        .min(0)
        .legend(_legend())
        .tooltip(common.VizTooltipOptions().mode(TooltipDisplayMode.MULTI))
        .span(12)
        .height(8)
    )
    for number, (legend, expression) in enumerate(lines.items()):
        panel.with_target(_query(expression, number).range().legend_format(legend))
    if stacked:
        panel.fill_opacity(40).stacking(common.StackingConfig().mode(StackingMode.NORMAL))
    return panel


def listing(
    title: str, about: str, expression: str, *, value: str | None = None, unit: str = "short"
) -> table.Panel:
    """A row for each series. `value` heads the column of values; without it there is none."""
    columns = {
        "excludeByName": {"Time": True, "Value": value is None},
        "renameByName": {"Value": value or ""},
    }
    return (
        table.Panel()
        .title(title)
        .description(about)
        .datasource(DATA_SOURCE)
        .with_target(_query(expression).instant().format(PromQueryFormat.TABLE))
        .with_transformation(DataTransformerConfig(id_val="organize", options=columns))
        .override_by_field_type("number", [DynamicConfigValue(id_val="unit", value=unit)])
        .no_value("none")
        .span(24)
        .height(8)
    )


def timeline(
    title: str, about: str, legend: str, expression: str, colours: Mapping[str, str]
) -> statetimeline.Panel:
    """A band for each series. Values number the states in `colours`, from 0."""
    states = {
        str(number): ValueMappingResult(text=state, color=colour, index=number)
        for number, (state, colour) in enumerate(colours.items())
    }
    return (
        statetimeline.Panel()
        .title(title)
        .description(about)
        .datasource(DATA_SOURCE)
        .with_target(_query(expression).range().legend_format(legend))
        .mappings([ValueMap(options=states)])
        # Under the default scheme, thresholds would take the place of the states.
        .color_scheme(dashboard.FieldColor().mode(FieldColorModeId.PALETTE_CLASSIC))
        .merge_values(True)
        .show_value(VisibilityMode.AUTO)
        .legend(_legend())
        .span(24)
        .height(9)
    )
