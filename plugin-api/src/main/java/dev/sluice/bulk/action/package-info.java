/** The interface that adds an action type to Sluice. Everything here is public and stays compatible. */
@NullMarked
package dev.sluice.bulk.action;

import org.jspecify.annotations.NullMarked;
