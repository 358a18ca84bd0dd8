/** Records every change made through the API, and lists the audit log. */
@NullMarked
package dev.sluice.app.audit;

import org.jspecify.annotations.NullMarked;
