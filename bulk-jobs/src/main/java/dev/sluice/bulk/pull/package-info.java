@NullMarked
package dev.sluice.bulk.pull;

import org.jspecify.annotations.NullMarked;
