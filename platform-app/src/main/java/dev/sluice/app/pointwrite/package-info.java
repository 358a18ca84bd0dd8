/** Where bulk actions meet devices: the {@code point-write} action. */
@NullMarked
package dev.sluice.app.pointwrite;

import org.jspecify.annotations.NullMarked;
