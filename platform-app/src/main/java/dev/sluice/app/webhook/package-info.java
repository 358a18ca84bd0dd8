/** Delivers the outbox to tenants' webhooks. */
@NullMarked
package dev.sluice.app.webhook;

import org.jspecify.annotations.NullMarked;
