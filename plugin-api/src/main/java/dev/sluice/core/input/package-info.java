/** Files that users upload and download: JSON records and tables, read as streams within stated limits. */
@NullMarked
package dev.sluice.core.input;

import org.jspecify.annotations.NullMarked;
