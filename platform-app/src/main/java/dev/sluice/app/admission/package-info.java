/** Keeps any one client from holding the threads, memory and connections that requests need. */
@NullMarked
package dev.sluice.app.admission;

import org.jspecify.annotations.NullMarked;
