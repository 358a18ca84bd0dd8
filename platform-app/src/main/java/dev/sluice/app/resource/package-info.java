/** What all named settings have in common: reading one by its path, and changing it only if it is as expected. */
@NullMarked
package dev.sluice.app.resource;

import org.jspecify.annotations.NullMarked;
