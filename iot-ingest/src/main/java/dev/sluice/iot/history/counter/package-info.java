@NullMarked
package dev.sluice.iot.history.counter;

import org.jspecify.annotations.NullMarked;
