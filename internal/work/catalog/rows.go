package catalog

const (
	cqFlags     = `fi_cq(3), "Completion flags"`
	cqFields    = `fi_cq(3), "Completion fields"`
	cqLevels    = `fi_cq(3), "Completion event semantics"`
	cqReadFrom  = `fi_cq(3), "fi_cq_readfrom"`
	cqBlocking  = `fi_cq(3), "fi_cq_sread" and "fi_cq_signal"`
	epOptions   = `fi_endpoint(3), "fi_getopt / fi_setopt"`
	epClose     = `fi_endpoint(3), "fi_close"`
	epCancel    = `fi_endpoint(3), "fi_cancel"`
	epBind      = `fi_endpoint(3), "fi_ep_bind"`
	epVectors   = `fi_endpoint(3), "iov_limit" and "rma_iov_limit"`
	avInsert    = `fi_av(3), "fi_av_insert"`
	avRemove    = `fi_av(3), "fi_av_remove" and "Notes"`
	msgFlags    = `fi_msg(3), "Flags"`
	taggedFlags = `fi_tagged(3), "Flags"`
	resources   = `fi_domain(3), "Resource Management"`
	progress    = `fi_domain(3), "Progress Models"`
	threading   = `fi_domain(3), "Multi-threading Support"`
	tryWait     = `fi_poll(3), "fi_trywait"`
)

var rows = []row{
	{"option/{get,set}/{min-multi-recv,limits,others}/{before-enable,after-enable}", epOptions},
	{"option/min-multi-recv/kept", epOptions},
	{"option/default-flags/{before-enable,after-enable}", `fi_endpoint(3), "fi_control"`},

	{"address/insert/{unexpected-queued,in-flight}/{msg,tagged}/{minimal,source,directed}", avInsert},
	{"address/insert/before-enable", avInsert},
	{"address/insert/beyond-count", `fi_av(3), "fi_av_open"`},
	{"address/remove/{unused,used,unexpected-queued,other-in-flight}/{minimal,rich}", avRemove},
	{"address/remove/index-reused", avRemove},
	{"address/name/short-buffer", `fi_cm(3), "fi_getname"`},
	{"address/self", `fi_getinfo(3), "FI_LOCAL_COMM"`},

	{"endpoint/close/{unbound,bound,enabled}", epClose},
	{"endpoint/discard/{receives,unexpected,strangers}/{minimal,rich}", epClose},
	{"endpoint/discard/{unexpected-large,sends,mid-message}/{rich}", epClose},
	{"endpoint/silent/{msg,tagged,multi-recv}", epClose},
	{"endpoint/reopen/{initiator,target}/{minimal,rich}", epClose},
	{"endpoint/outlive-sender/{msg,tagged}", cqLevels},
	{"endpoint/busy/{cq,av}", `fi_cq(3) and fi_av(3), "fi_close"`},

	{"completion/{msg}/{initiator}/{flag-send,flag-msg,no-stray-flags}", cqFlags},
	{"completion/{msg}/{target}/{flag-recv,flag-msg,no-stray-flags}", cqFlags},
	{"completion/{tagged}/{initiator}/{flag-send,flag-tagged,no-stray-flags}", cqFlags},
	{"completion/{tagged}/{target}/{flag-recv,flag-tagged,no-stray-flags}", cqFlags},
	{"completion/{msg,tagged}/{initiator}/{context}", cqFields},
	{"completion/{msg,tagged}/{target}/{context,length,payload}", cqFields},
	{"completion/{tagged,tagged-data}/{target}/{tag}", cqFields},
	{"completion/{msg-data}/{initiator}/{flag-send,flag-msg}", cqFlags},
	{"completion/{msg-data}/{target}/{flag-recv,flag-msg,flag-remote-cq-data}", cqFlags},
	{"completion/{tagged-data}/{initiator}/{flag-send,flag-tagged}", cqFlags},
	{"completion/{tagged-data}/{target}/{flag-recv,flag-tagged,flag-remote-cq-data}", cqFlags},
	{"completion/{msg-data,tagged-data}/{target}/{data,length}", cqFields},
	{"completion/{write,write-data}/{initiator}/{flag-rma,flag-write,no-stray-flags}", cqFlags},
	{"completion/{write-data}/{target}/{flag-rma,flag-remote-write,flag-remote-cq-data,no-stray-flags}", cqFlags},
	{"completion/{write-data}/{target}/{context,data,length,payload}", cqFields},
	{"completion/{write}/{initiator}/{context,payload}", cqFields},
	{"completion/{read}/{initiator}/{flag-rma,flag-read,no-stray-flags}", cqFlags},
	{"completion/{read}/{initiator}/{context,payload}", cqFields},
	{"completion/multi-recv/{flag-recv,flag-msg,flag-remote-cq-data}", cqFlags},
	{"completion/multi-recv/{context,length,data,payload}", cqFields},
	{"completion/release/{posted,unexpected,two-senders,default-threshold}", cqFlags},
	{"completion/empty/{msg,tagged,write,write-data,read}", cqFields},
	{"completion/delivery", cqLevels},
	{"completion/format/{context,msg,data}", `fi_cq(3), "fi_cq_open"`},
	{"completion/source/{known,unknown,not-requested}", cqReadFrom},
	{"completion/selective/{msg,tagged,write,read}/{per-call,by-default}", epBind},
	{"completion/inject/{msg,tagged,write}", msgFlags},
	{"completion/peek/{absent,found,claim,discard,claim-discard}", taggedFlags},
	{"completion/ignore-bits", `fi_tagged(3), "Description"`},
	{"completion/directed/{msg,tagged}", `fi_getinfo(3), "FI_DIRECTED_RECV"`},

	{"truncate/{msg}/{small}/{flag-recv,flag-msg}", cqFlags},
	{"truncate/{tagged}/{small}/{flag-recv,flag-tagged}", cqFlags},
	{"truncate/{tagged-data}/{small}/{flag-remote-cq-data}", cqFlags},
	{"truncate/{msg,tagged}/{small}/{context,length,overflow}", cqFields},
	{"truncate/{tagged}/{small}/{tag}", cqFields},
	{"truncate/{tagged-data}/{small}/{data}", cqFields},
	{"truncate/{tagged}/{large}/{length,overflow}", cqFields},
	{"truncate/multi-recv/flag-multi-recv", cqFlags},

	{"cancel/{msg}/{flag-recv,flag-msg}", cqFlags},
	{"cancel/{tagged}/{flag-recv,flag-tagged}", cqFlags},
	{"cancel/{multi-recv,used-multi-recv}/flag-multi-recv", cqFlags},
	{"cancel/{msg,tagged,multi-recv,directed}/once", epCancel},
	{"cancel/{msg,tagged}/shared-context", epCancel},
	{"cancel/{msg,tagged}/matched", epCancel},
	{"cancel/transmit/{msg,tagged,write,read}", epCancel},

	{"exhaust/transmit/{msg,tagged,write,write-data,read}", resources},
	{"exhaust/inject/{msg,tagged}", resources},
	{"exhaust/receive/{msg,tagged}", resources},
	{"exhaust/cq/{msg,write-data,read}", resources},
	{"exhaust/cq/cancelled", resources},
	{"exhaust/unexpected/{msg,tagged}/{small,medium,large}", resources},
	{"exhaust/short/{msg,tagged}", resources},
	{"exhaust/mixed/{fetch,read,write,send}", resources},

	{"recover/truncation/{msg,tagged}/{small,medium,large}/{posted,unexpected}", resources},
	{"recover/refused/{bad-key,out-of-range}/{write,read}/{ordered}", resources},
	{"recover/refused/{no-access}/{write}/{ordered}", resources},
	{"recover/refused/{bad-key}/{write}/{unordered}", resources},
	{"recover/carry-on/{bad-key,out-of-range}/{write,read}", resources},

	{"wait/idle/{fresh,after-traffic,after-error,after-peer-closed}", tryWait},
	{"wait/wake/{msg,tagged,write-data}/{target}", tryWait},
	{"wait/wake/{msg,write,read}/{initiator}", tryWait},
	{"wait/wake/first-contact", tryWait},
	{"wait/queued/{completion,error,unexpected}", tryWait},
	{"wait/sread/{timeout,completion,error,signal}", cqBlocking},

	{"vector/{msg,tagged,write,read}/{small,medium,large}", epVectors},
	{"vector/empty-segments/{msg,write,read}", epVectors},

	{"register/remap/{msg,write,read}", `fi_mr(3), "Memory registration cache"`},
	{"register/closed-key/{write,read}", `fi_mr(3), "fi_close"`},
	{"register/local/{described,local-mode}/{msg,tagged,write,read}", `fi_mr(3), "FI_MR_LOCAL"`},
	{"register/local/{described,local-mode}/whole-region", `fi_mr(3), "FI_MR_LOCAL"`},
	{"register/key/{duplicate,reused}", `fi_mr(3), "fi_mr_reg" and "Errors"`},

	{"straddle/{msg,tagged,write,read}", `fi_endpoint(3), "max_msg_size"`},
	{"halfway/{msg,tagged}/{receive}", resources},
	{"halfway/{tagged}/{second-sender,sender-closes}", resources},
	{"overtake/{first,last}", cqLevels},
	{"match/{reversed,wildcard,one-tag}/{minimal,directed}", `fi_endpoint(3), "msg_order"`},
	{"match/behind", `fi_tagged(3), "Description"`},
	{"progress/{msg,tagged,write,read}/{target}", progress},
	{"progress/{msg,tagged}/{initiator}", progress},

	{"peer/leaves/{closes,exits}/{kept,removed}", epClose},
	{"peer/returns/{closes,exits}/{kept,removed}", `fi_cm(3), "fi_setname"`},
	{"peer/dies/{posted,unexpected}", resources},
	{"peer/churn/{closed-first,removed-first}", avRemove},
	{"peer/at-once", `fi_endpoint(3), "type"`},
	{"peer/one-process", `fi_getinfo(3), "FI_LOCAL_COMM"`},
	{"connect/{accept,at-once,rejected,server-gives-up,client-gives-up,no-listener,shutdown,close}", `fi_cm(3), "Description"`},
	{"connect/ended/{receive,send}", `fi_cm(3), "fi_shutdown"`},
	{"datagram/{exchange,full-cq}", `fi_endpoint(3), "FI_EP_DGRAM"`},

	{"atomic/{write,fetch,compare}/{integer,real,complex,long-double,wide-integer}", `fi_atomic(3), "Atomic operations"`},
	{"atomic/largest/{write,fetch,compare}", `fi_atomic(3), "Atomic valid functions"`},
	{"atomic/sums/{write,fetch}", `fi_atomic(3), "Atomic operations"`},
	{"counter/each/{msg,tagged,write,read}", epBind},
	{"counter/flood/{msg,tagged,write,read}", epBind},
	{"counter/remote/{write,read}", epBind},
	{"counter/calls/{set,wait}", `fi_cntr(3), "Description"`},

	{"threads/share/{register,insert,queues,endpoints,counter}", threading},
	{"threads/traffic/{safe,completion,domain}", threading},
	{"life/early/{getname,cq-read,enable-without-av,enable-without-cq}", `fi_endpoint(3), "fi_enable"`},
	{"life/busy/{fabric}", `fi_fabric(3), "fi_close"`},
	{"life/busy/{domain-cq,domain-av,domain-mr,domain-counter,domain-endpoint}", `fi_domain(3), "fi_close"`},
	{"life/busy/{counter}", `fi_cntr(3), "fi_close"`},
	{"life/order/{bound,enabled,used}", epClose},
	{"life/whole/{safe,completion,domain,safe-regions-first,completion-regions-first,domain-regions-first}", `fi_domain(3) and fi_mr(3), "fi_close"`},
	{"life/leak/{getinfo,register,queues,endpoint,traffic}", `fi_fabric(3), "fi_close"`},
	{"life/taken/{setname,listener,source,default}", `fi_cm(3), "fi_setname"`},
	{"av/{lookup,lookup-short,lookup-absent,straddr}", `fi_av(3), "fi_av_lookup" and "fi_av_straddr"`},
	{"av/{insert-service}", `fi_av(3), "fi_av_insertsvc"`},
	{"av/{insert-twice,churn}", avRemove},
	{"av/several/{safe,completion,domain,statuses,no-output}", `fi_av(3), "fi_av_insert" and "fi_av_remove"`},
	{"av/range/{safe,completion,domain}", `fi_av(3), "fi_av_insertsym"`},
	{"av/service/{completion}", `fi_av(3), "fi_av_insertsvc"`},
	{"av/user-id/{posted,unexpected}", `fi_av(3), "User identifiers for addresses"`},
	{"context/shared/{receive,transmit,receive-connected,transmit-connected}", `fi_endpoint(3), "Shared contexts"`},
	{"context/scalable/{traffic,busy}", `fi_endpoint(3), "Scalable endpoints" and "fi_close"`},
	{"getinfo/{caps-granted,caps-primary,caps-contexts,caps-open,modes,attributes,limits,own-answer,print}", `fi_getinfo(3), "Description"`},
	{"getinfo/every/{reach,domain-reach,mode-bits,named}", `fi_getinfo(3), "Capabilities" and "Mode"`},
}
