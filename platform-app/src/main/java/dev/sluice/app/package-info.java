/** The application, which puts the modules together. */
@NullMarked
package dev.sluice.app;

import org.jspecify.annotations.NullMarked;
