/** The actions that admins register and those that are built in, and who may use each. */
@NullMarked
package dev.sluice.bulk.catalog;

import org.jspecify.annotations.NullMarked;
