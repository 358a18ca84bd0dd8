package dev.sluice.system.console;

import org.junit.platform.suite.api.AfterSuite;
import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** Each page's checks, on one demo. The demo's sample work would slow the tests that follow, so it ends with them. */
@Suite
@SelectPackages("dev.sluice.system.console")
@IncludeClassNamePatterns(".*PageChecks")
class DemoPagesDrill {
    @AfterSuite
    static void stopTheDemo() {
        Demo.stopShared();
    }
}
