/** Creating and editing tenants. */
@NullMarked
package dev.sluice.app.tenant;

import org.jspecify.annotations.NullMarked;
