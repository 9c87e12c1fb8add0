/*
 * Lets a client sign in with OAuth through the proxy.
 *
 * A client takes the proxy for the server, and checks that the metadata names the proxy as the
 * resource. An authorisation server gives tokens only for the real one. So the proxy poses as the
 * authorisation server too, and changes the resource's name on the way. It keeps no token.
 */
#ifndef CAPTURE_HTTP_SIGN_IN_H
#define CAPTURE_HTTP_SIGN_IN_H

#if defined(HAVE_LIBCURL) && defined(HAVE_LIBMICROHTTPD)
#include "capture/client/channel.h"
#include "capture/http/listener.h"

struct sign_in;

/* It borrows the endpoint. Any thread may use it. */
struct sign_in *sign_in_new(const struct endpoint *endpoint);
void sign_in_free(struct sign_in *sign_in);

/* False if the request has no part in signing in. */
bool sign_in_answer(struct sign_in *sign_in, struct exchange *exchange, enum MHD_Result *result);

/* The value of a WWW-Authenticate header, with the proxy's metadata in place of the server's. */
const char *sign_in_challenge(struct sign_in *sign_in, struct exchange *exchange,
                              struct bytes value);

#endif
#endif
