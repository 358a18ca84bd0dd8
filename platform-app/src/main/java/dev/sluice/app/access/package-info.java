/** Keys, sessions, and the check of every request against what its route needs. */
@NullMarked
package dev.sluice.app.access;

import org.jspecify.annotations.NullMarked;
