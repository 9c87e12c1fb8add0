/* The plainest success that lets a client go on. */
#ifndef CAPTURE_NETWORK_MADE_UP_H
#define CAPTURE_NETWORK_MADE_UP_H

#include "capture/network/exchange.h"

#define MADE_UP_TOKEN "stand-in-access-token"

/* Fills in the reply. It never repeats what the request holds, but for a JSON-RPC id. */
void made_up_reply(struct web_exchange *exchange);

#endif
