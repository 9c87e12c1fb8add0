#include "step/servers.h"

json_t *servers_of(const json_t *step)
{
    json_t *servers = json_object_get(step, "servers");

    if (json_array_size(servers) && json_array_size(servers) <= MERGED_SERVER_LIMIT)
        return json_incref(servers);

    servers = json_array();
    json_array_append(servers, (json_t *)step);
    return servers;
}
