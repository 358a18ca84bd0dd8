/** The commands that talk to a running Sluice. They start no Spring context, so they answer quickly. */
@NullMarked
package dev.sluice.app.cli;

import org.jspecify.annotations.NullMarked;
