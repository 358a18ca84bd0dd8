package dev.sluice.bulk.catalog;

import com.networknt.schema.ExecutionContext;
import com.networknt.schema.format.Format;
import java.util.regex.Pattern;

/** The library's check, but for its list of top-level domains, which lacks reserved, private and new ones. */
final class EmailFormat implements Format {
    private static final Pattern TOP_LEVEL_DOMAIN = Pattern.compile("\\.\\p{Alpha}[\\p{Alnum}-]{0,61}\\p{Alnum}\\z");

    private final Format library = new com.networknt.schema.format.EmailFormat();

    @Override
    public String getName() {
        return library.getName();
    }

    @Override
    public String getMessageKey() {
        return library.getMessageKey();
    }

    @Override
    public boolean matches(ExecutionContext context, String value) {
        return library.matches(context, TOP_LEVEL_DOMAIN.matcher(value).replaceFirst(".com"));
    }
}
