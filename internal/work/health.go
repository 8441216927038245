package work

// HealthScenario checks the first node's adapter, alone or with a partner.
const HealthScenario Scenario = "health"
