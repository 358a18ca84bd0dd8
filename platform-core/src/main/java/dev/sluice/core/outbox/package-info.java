/** Events for a tenant's webhook, stored with the change that they report. */
@NullMarked
package dev.sluice.core.outbox;

import org.jspecify.annotations.NullMarked;
