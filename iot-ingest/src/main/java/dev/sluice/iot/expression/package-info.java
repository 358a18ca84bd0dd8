/** The language of calculated points and formulas. */
@NullMarked
package dev.sluice.iot.expression;

import org.jspecify.annotations.NullMarked;
