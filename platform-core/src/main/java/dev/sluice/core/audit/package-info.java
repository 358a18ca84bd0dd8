/** The record of who changed or wrote what. */
@NullMarked
package dev.sluice.core.audit;

import org.jspecify.annotations.NullMarked;
