/** The Java contenders of the bulk benchmark. Nothing here is part of the product. */
@NullMarked
package dev.sluice.peers;

import org.jspecify.annotations.NullMarked;
