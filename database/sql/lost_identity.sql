select 'its state, as it is no backup of this one'
from old.checkpoints anti join new.checkpoints using (key, value)
where key = 'database_id';
