set variable viewer = {
    login: $login::varchar, is_admin: $is_admin::boolean, leads: $leads::varchar[]
};
