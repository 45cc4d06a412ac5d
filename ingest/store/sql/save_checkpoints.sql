-- Updating in place keeps the file from filling up with old positions.
merge into checkpoints
using new_checkpoints on checkpoints.key = new_checkpoints.key
when matched and new_checkpoints.value is null then delete
when matched then update set value = new_checkpoints.value
when not matched and new_checkpoints.value is not null then insert by name;
