// What holds of every answer of fi_getinfo, and not only of the one that a program would take.

// survey_one judges an answer. The hints offered every mode, so that none is left out.
static void survey_one(struct fi_info *info)
{
	const uint64_t reach = FI_LOCAL_COMM | FI_REMOTE_COMM;
	const uint64_t lowest_mode = 1ULL << 51; // FI_BUFFERED_RECV, which newer headers may lack
	uint64_t mode = info->mode | info->tx_attr->mode | info->rx_attr->mode | info->domain_attr->mode;
	const char *name = info->domain_attr->name;
	if (IS("reach"))
		DEMAND(info->caps & reach, "FI_LOCAL_COMM or FI_REMOTE_COMM in caps", "neither, on %s", name);
	if (IS("domain-reach"))
		DEMAND(info->domain_attr->caps & reach, "FI_LOCAL_COMM or FI_REMOTE_COMM in the domain's caps", "neither, on %s", name);
	if (IS("mode-bits"))
		DEMAND(!(mode & (lowest_mode - 1)), "only mode bits in mode", "%#llx, on %s", (unsigned long long)mode, name);
	if (IS("named"))
		DEMAND(name && info->fabric_attr->name && info->ep_attr->type && info->ep_attr->max_msg_size && !info->src_addr == !info->src_addrlen,
		       "names, an endpoint type, a max_msg_size, and a length only with an address", "one missing, on %s", name ? name : "a domain");
}

// routine_survey asks for each type of endpoint, with no capability and with each class alone.
static void routine_survey(void)
{
	const enum fi_ep_type types[] = {FI_EP_RDM, FI_EP_MSG, FI_EP_DGRAM};
	const uint64_t classes[] = {0, FI_MSG, FI_TAGGED, FI_RMA, FI_ATOMIC};
	int answers = 0;
	for (int i = 0; i < 3 * 5; i++) {
		struct fi_info *hints = hints_for(types[i / 5], classes[i % 5]), *list = NULL;
		hints->mode = hints->domain_attr->mode = ~0ULL;
		hints->domain_attr->mr_mode |= FI_MR_RAW | FI_MR_HMEM;
		int rc = fi_getinfo(job.api, NULL, NULL, 0, hints, &list);
		if (rc != -FI_ENODATA)
			succeed(rc, false, "fi_getinfo");
		for (struct fi_info *info = rc ? NULL : list; info; info = info->next)
			if (!strcmp(info->fabric_attr->prov_name, hints->fabric_attr->prov_name))
				survey_one(info), answers++;
		fi_freeinfo(rc ? NULL : list);
		fi_freeinfo(hints);
	}
	DEMAND(answers, "an answer to hints that offer every mode", "-FI_ENODATA");
}
