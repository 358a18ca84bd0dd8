/** Saved queries that send themselves. */
@NullMarked
package dev.sluice.iot.report;

import org.jspecify.annotations.NullMarked;
