create or replace macro wait_cause(
    cause, detail, machine := null, blocked_by := null, inferred := false, witness := null
) as {
    cause: cause::varchar, detail: detail::varchar, machine: machine::varchar,
    blocked_by: blocked_by::varchar, inferred: inferred, witness: witness::varchar
};
