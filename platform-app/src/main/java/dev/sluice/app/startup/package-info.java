/** The modes, and the checks that turn a bad start into one clear line. */
@NullMarked
package dev.sluice.app.startup;

import org.jspecify.annotations.NullMarked;
