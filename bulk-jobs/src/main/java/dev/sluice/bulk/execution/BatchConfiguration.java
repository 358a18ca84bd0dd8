package dev.sluice.bulk.execution;

import javax.sql.DataSource;
import org.springframework.batch.core.repository.support.JdbcJobRepositoryFactoryBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Isolation;

@Configuration(proxyBeanMethods = false)
class BatchConfiguration {

    @Bean
    JdbcJobRepositoryFactoryBean jobRepository(DataSource dataSource, PlatformTransactionManager transactions) {
        JdbcJobRepositoryFactoryBean repository = new JdbcJobRepositoryFactoryBean();
        repository.setDataSource(dataSource);
        repository.setTransactionManager(transactions);
        // Named, so that starting needs no connection.
        repository.setDatabaseType("POSTGRES");
        // It joins the transaction that has locked the group, which is what keeps a group's executions apart.
        repository.setValidateTransactionState(false);
        repository.setIsolationLevelForCreateEnum(Isolation.READ_COMMITTED);
        return repository;
    }
}
