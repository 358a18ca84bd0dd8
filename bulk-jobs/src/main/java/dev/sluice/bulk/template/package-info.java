/** Fills an admin's templates with items. A template is read once, and an item's text is never read as one. */
@NullMarked
package dev.sluice.bulk.template;

import org.jspecify.annotations.NullMarked;
