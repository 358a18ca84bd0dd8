/** The demo's simulated world. It drives Sluice through the REST API, as a user's programs would. */
@NullMarked
package dev.sluice.app.demo;

import org.jspecify.annotations.NullMarked;
